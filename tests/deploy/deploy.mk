# Slow checks of what is shipped, which CI leaves out. docs/deploy.md says what each needs.

.PHONY: test-install test-image test-manifests

test-install test-image test-manifests: test-%:
	tests/deploy/$*.sh

# For tests/python/test_replicas.py.
.PHONY: proxy-installed
test-python: proxy-installed
proxy-installed: ready
	@.ci/install proxy

# Slow checks of what is shipped, which CI leaves out. docs/deploy.md says what each needs.

.PHONY: test-install test-image test-manifests

test-install test-image test-manifests: test-%:
	tests/deploy/$*.sh

# make install, make uninstall and make dist.

PREFIX ?= /usr/local
BINDIR ?= $(PREFIX)/bin
MANDIR ?= $(PREFIX)/share/man
DOCDIR ?= $(PREFIX)/share/doc/overcast
UNITDIR ?= $(PREFIX)/lib/systemd/system

VERSION = $(shell sed -n 's/.*define OVERCAST_VERSION "\(.*\)"/\1/p' api/service.h)
ARCHIVE = $(BUILD)/overcast-$(VERSION).tar.gz
# They keep their paths, so that the links between them hold.
DOCUMENTS = README.md CHANGELOG.md api/openapi.json \
            $(shell find docs api/examples docker -type f ! -name '*.sh' ! -name '*.pyc')

.PHONY: install uninstall dist

install: ready
	install -D $(BUILD)/overcast '$(DESTDIR)$(BINDIR)/overcast'
	$(BUILD)/overcast reference man >$(BUILD)/overcast.1
	install -D -m 644 $(BUILD)/overcast.1 '$(DESTDIR)$(MANDIR)/man1/overcast.1'
	sed 's|/usr/local/bin|$(BINDIR)|' server/overcast.service >$(BUILD)/overcast.service
	install -D -m 644 $(BUILD)/overcast.service '$(DESTDIR)$(UNITDIR)/overcast.service'
	@rm $(BUILD)/overcast.1 $(BUILD)/overcast.service
	@for file in $(DOCUMENTS); do install -D -m 644 $$file '$(DESTDIR)$(DOCDIR)'/$$file || exit; done

uninstall:
	rm -f '$(DESTDIR)$(BINDIR)/overcast' '$(DESTDIR)$(MANDIR)/man1/overcast.1' \
	    '$(DESTDIR)$(UNITDIR)/overcast.service'
	@for file in $(DOCUMENTS); do rm -f '$(DESTDIR)$(DOCDIR)'/$$file || exit; done
	[ ! -d '$(DESTDIR)$(DOCDIR)' ] || find '$(DESTDIR)$(DOCDIR)' -type d -empty -delete

# Names, modes and times all come from the commit, so the same commit gives the same bytes.
dist:
	@test -e .git || { echo 'make dist needs a git checkout' >&2; exit 1; }
	@git diff --quiet HEAD || echo 'Uncommitted changes are left out of the archive.' >&2
	@mkdir -p $(BUILD)
	git -c tar.umask=022 -c core.autocrlf=false -c tar.tar.gz.command='gzip -9n' \
	    archive --prefix=overcast-$(VERSION)/ -o $(ARCHIVE) HEAD

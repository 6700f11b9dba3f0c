.PHONY: test check

test:
	sh report.sh $(RESULT)

# It needs a file that git ignores.
check: local.mk
	sh -n report.sh

# `make test-abi` compares the C ABI with tests/abi/lanesort.abi; `make store-abi` rewrites that.

.PHONY: test-abi store-abi

test-abi store-abi:
	@command -v abidiff >/dev/null || scripts/need abigail-tools
	@scripts/need gcc
	tests/abi/abi.sh $(@:%-abi=%)

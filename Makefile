# Each target first installs what it needs; see scripts/setup.

WAVESMITH_DEPS ?= $(or $(XDG_DATA_HOME),$(HOME)/.local/share)/wavesmith
export PATH := $(WAVESMITH_DEPS)/rust/bin:$(PATH):$(HOME)/.cargo/bin
CARGO := env cargo
PYTHON_TOOLS := $(WAVESMITH_DEPS)/python/bin
# `make dist PROFILE=dev` and the like reuse the build that the tests use.
PROFILE ?= release
OUT := target/$(if $(filter dev,$(PROFILE)),debug,$(PROFILE))
WAVESMITH := $(OUT)/wavesmith

.PHONY: demo setup release laid-out dist deb wheel test lint conformance bench

demo: release
	$(WAVESMITH) build examples/squares.cl --arch gfx1031 -o target/squares.hsaco --timings
	$(WAVESMITH) run target/squares.hsaco --grid 2 --block 4 \
		--arg 'i32[]=1,2,3,4,5,6,7,8' --arg 'i32[2]' --arg local=16 --print 1

setup:
	@scripts/setup build

release: setup
	$(CARGO) build --profile $(PROFILE) --locked --workspace

# The executable that is shipped, which compiles faster. `LAY_OUT=no` leaves it as Cargo has made it.
LAY_OUT ?= $(if $(filter release,$(PROFILE)),yes,no)
laid-out: setup
ifeq ($(LAY_OUT),yes)
	@scripts/setup layout
	scripts/lay-out $(OUT)
else
laid-out: release
endif

# The command, both comgr libraries and their header, as a tree that can be moved.
DIST ?= target/dist
dist: laid-out
	scripts/dist $(OUT) "$(DIST)"

DEBS ?= target/debian
deb: dist
	@scripts/setup deb
	scripts/make-deb $(PROFILE) "$(DIST)" "$(DEBS)"

WHEELS ?= target/wheels
wheel: laid-out
	@scripts/setup wheel
	scripts/make-wheel $(PROFILE) $(OUT) "$(WHEELS)"

test: lint
	$(CARGO) build --locked --workspace
	WAVESMITH_WORKER="$(CURDIR)/target/debug/wavesmith" WAVESMITH_CACHE_DIR="$(CURDIR)/target/test-cache" \
		$(CARGO) test --locked --workspace --no-fail-fast
	scripts/pytest

lint:
	@scripts/setup test
	$(CARGO) fmt --all --check
	$(CARGO) clippy --locked --workspace --all-targets -- -D warnings
	clang-format-22 --dry-run -Werror $$(find crates/wavesmith-llvm -name "*.cpp" -o -name "*.h")
	clang-format-22 --dry-run -Werror examples/comgr_client.c crates/*/tests/clients/*.[ch] \
		crates/wavesmith-comgr/dist/include/*/*.h
	$(PYTHON_TOOLS)/ruff format --check --quiet
	$(PYTHON_TOOLS)/ruff check --quiet
	$(PYTHON_TOOLS)/mypy
	shellcheck -x fuzz/run fuzz/seed scripts/* .ci/run

# The long suites, which docs/conformance.md describes.
FAST_GPUS := gfx90a,gfx942,gfx950,gfx1031,gfx1100,gfx1201
conformance: laid-out
	@scripts/setup conformance
	$(OUT)/wavesmith-conformance piglit
	$(OUT)/wavesmith-conformance piglit --check
	$(OUT)/wavesmith-conformance deletions
	$(OUT)/wavesmith-conformance generated
	$(OUT)/wavesmith-conformance mistakes
	$(OUT)/wavesmith-conformance idioms --count 1008000
	$(OUT)/wavesmith-conformance piglit --check --arch $(FAST_GPUS) -- --backend=fast
	$(OUT)/wavesmith-conformance idioms --check --count 1008000 -O 3 --arch $(FAST_GPUS) -- --backend=fast
	$(OUT)/wavesmith-conformance branching --count 20000 --arch $(FAST_GPUS) -- --backend=fast
	$(OUT)/wavesmith-conformance debian
	$(OUT)/wavesmith-conformance rocm
	$(OUT)/wavesmith-conformance rocm piglit piglit-api pyopencl --arch gfx1100 --sample 100 -- --comgr=rocm
	scripts/pytest tests/conformance

# `make bench AREAS=warm` runs one part. With `BASELINE=COMMIT`, some parts compare with that commit.
bench: laid-out
	@scripts/setup bench
	$(if $(BASELINE),scripts/build-baseline "$(BASELINE)" "target/baseline/$(BASELINE)")
	$(if $(BASELINE),WAVESMITH_BASELINE="target/baseline/$(BASELINE)/target/release") $(OUT)/wavesmith-bench $(AREAS)

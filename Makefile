# docs/testing.md describes these targets.
CACHE = $(shell bash -c '. infra/cache.sh && echo "$$TABLESCOPE_CACHE"')
PACKAGES = ./...
# The template's architecture. CI names its own, as it has compiled everything for that already.
LAMBDA_ARCH ?= arm64
TEST_TOOLS = moto sam chromium bin openlineage mongodb
# These only compute, so they run without the race detector, which would make minutes of their seconds.
HEAVY = APublishedReportOfAHuge|Demo|PlantedIncidents|TwoThousandTables|LargeRuns|ThePlanOfTenBillion|WhatIsMissingOrDamaged|AgainstPython|HugeValues|AnySplitMerged|TopValuesOfAMostly|EstimatedCountsRespect|AStatementThatWouldNeverEnd|NoPasswordIsInAResult|AScriptPastALimit|AFileMayBeOfAnySize|TheSameRowsGiveTheSameAnswer|PathsKeepToTheMemory|PathsDoNotDependOnTheCut
HEAVY_ON_SQLITE = ASampleIsRandom|ChinookAgrees
HEAVY_TESTS = ^Test($(HEAVY))|^Test($(HEAVY_ON_SQLITE))/sqlite
HEAVY_PACKAGES = $(sort $(dir $(shell grep -slE '^func Test($(HEAVY)|$(HEAVY_ON_SQLITE))' $(shell go list -f '{{.Dir}}/*_test.go' $(PACKAGES)))))

.PHONY: build dist tools compile test lint fuzz check-dist check-stack check-openmetadata check-sqllineage bench

# The checks share their compiled packages. Two large dependencies are made cheaper: the AWS SDK is not inlined,
# and SQLite's pointer arithmetic is not checked. Never compile one with -race=false: the detector then reports false races.
tools compile test lint check-stack: export CGO_ENABLED = 0
tools compile test lint check-stack: export GOFLAGS := $(shell go env GOFLAGS) -trimpath -gcflags=all=-dwarf=false \
	'-gcflags=github.com/aws/aws-sdk-go-v2/service/...=-dwarf=false -l' '-gcflags=modernc.org/...=-dwarf=false -d=checkptr=0'
tools compile lint check-stack: export GOGC = 400

build:
	CGO_ENABLED=0 go build -trimpath -o build/tablescope ./cmd/tablescope

dist:
	rm -rf build/dist
	go run ./cmd/dist $(if $(PLATFORMS),-platforms '$(PLATFORMS)')

tools:
	infra/install.sh postgres-17 postgres-13 mysql-8.4 mysql-5.7 mariadb trino pgbouncer lint shellcheck asl-validator $(TEST_TOOLS)

# Listing the packages' export data compiles them, and links nothing.
compile:
	go list -export $(PACKAGES) >/dev/null
	CGO_ENABLED=1 go list -export -race $(PACKAGES) >/dev/null

# PostgreSQL's parser is compiled into the user's cache first, which every test binary would otherwise do under the race detector.
test:
	infra/install.sh $(TEST_TOOLS)
	go test -vet=off -count=1 -run '^TestTheParserStarts' ./shared/lineage/script/postgres
	CGO_ENABLED=1 TABLESCOPE_TEST_REQUIRE=1 infra/with-servers.sh go test -race -vet=off -count=1 -timeout=20m -parallel=4 $(or $(ARGS),-skip '$(HEAVY_TESTS)') $(PACKAGES)
	$(if $(ARGS),,$(if $(HEAVY_PACKAGES),go test -vet=off -count=1 -run '$(HEAVY_TESTS)' $(HEAVY_PACKAGES)))

lint:
	infra/install.sh lint shellcheck
	@echo gofmt; unformatted=$$(gofmt -l .) && test -z "$$unformatted" || { echo "not formatted: $$unformatted"; exit 1; }
	"$(CACHE)/lint/bin/golangci-lint" run $(PACKAGES)
	"$(CACHE)/shellcheck/bin/shellcheck" .ci/run infra/*.sh infra/servers/*.sh

fuzz:
	infra/fuzz.sh $(FUZZTIME)

check-dist:
	infra/install.sh moto sam
	TABLESCOPE_TEST_DIST=1 TABLESCOPE_TEST_REQUIRE=1 go test -count=1 -timeout=30m ./cmd/dist

check-stack:
	infra/check-stack.sh

check-openmetadata:
	infra/install.sh openmetadata
	TABLESCOPE_TEST_OPENMETADATA="$(CACHE)/openmetadata" TABLESCOPE_TEST_REQUIRE=1 TABLESCOPE_SERVERS="postgres mysql" infra/with-servers.sh \
		go test -count=1 -timeout=30m -v -run '^TestUpstream' $(ARGS) ./shared/config ./cmd/tablescope

check-sqllineage:
	infra/install.sh sqllineage
	TABLESCOPE_TEST_SQLLINEAGE="$(CACHE)/sqllineage" go test -count=1 -timeout=30m -v -run '^TestSQLLineage' ./shared/lineage/script

bench:
	TABLESCOPE_SERVERS="$(or $(SERVERS),postgres mysql)" infra/with-servers.sh go run ./cmd/bench $(ARGS)

# `sam build` calls this with each function's name in template.yaml: build-ScanFunction builds functions/scan.
build-%Function:
	CGO_ENABLED=0 GOOS=linux GOARCH=$(LAMBDA_ARCH) go build -trimpath -tags=lambda.norpc -ldflags='-s -w' \
		-o "$(ARTIFACTS_DIR)/bootstrap" ./functions/$(shell echo $* | tr '[:upper:]' '[:lower:]')

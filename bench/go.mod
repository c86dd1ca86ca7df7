module github.com/poolgen/poolgen/bench

go 1.26.0

require (
	github.com/aclements/go-moremath v0.0.0-20210112150236-f10218a38794
	github.com/gomodule/redigo v1.9.3
	github.com/jackc/puddle/v2 v2.2.4
	github.com/jolestar/go-commons-pool/v2 v2.1.2
	github.com/poolgen/poolgen v0.0.0
	github.com/stretchr/testify v1.12.1
	golang.org/x/perf v0.0.0-20260929162123-406019bb8b68
	golang.org/x/sync v0.25.0
)

require go.yaml.in/yaml/v3 v3.0.6 // indirect

tool golang.org/x/perf/cmd/benchstat

replace github.com/poolgen/poolgen => ..

package metrics

import (
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func goCommand(t *testing.T, args ...string) string {
	cmd := exec.CommandContext(t.Context(), "go", args...)
	var stderr strings.Builder
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	require.NoError(t, err, "go %s\n%s%s", strings.Join(args, " "), out, &stderr)
	return string(out)
}

func TestANewFieldOfStatsMustBeExported(t *testing.T) {
	for _, file := range []string{"conn_pool_prometheus_gen.go", "conn_pool_otel_gen.go"} {
		source, err := os.ReadFile(file)
		require.NoError(t, err)
		for field := range reflect.TypeFor[ConnPoolStats]().Fields() {
			if field.Name != "Destroyed" { // the sum over "reason"
				assert.Regexp(t, `\bs\.`+field.Name+`\b`, string(source), file)
			}
		}
	}
}

func TestAPoolImportsOnlyTheSystemsThatWereAskedFor(t *testing.T) {
	dir := t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(dir, "go.mod"), []byte("module app\n\ngo 1.22\n"), 0o600))
	require.NoError(t, os.WriteFile(filepath.Join(dir, "app.go"), []byte("package app\n\ntype Conn struct{}\n"), 0o600))
	foreignImports := func(flags ...string) []string {
		goCommand(t, append(append([]string{"tool", "poolgen", "-type", "Conn"}, flags...), dir)...)
		var foreign []string
		for path := range strings.FieldsSeq(goCommand(t, "-C", dir, "list", "-e", "-f", `{{join .Imports " "}} {{join .TestImports " "}}`)) {
			if strings.Contains(path, ".") {
				foreign = append(foreign, path)
			}
		}
		return foreign
	}

	assert.Equal(t, []string{"github.com/prometheus/client_golang/prometheus"}, foreignImports("-metrics", "prometheus"))
	assert.Equal(t, []string{"go.opentelemetry.io/otel/attribute", "go.opentelemetry.io/otel/metric"}, foreignImports("-metrics", "otel"))
	assert.Empty(t, foreignImports())
	goCommand(t, "-C", dir, "vet") // with no requirement in go.mod
}

// go get -tool puts poolgen's requirements in the user's module graph.
func TestPoolgenItselfRequiresNeitherSystem(t *testing.T) {
	goMod, err := os.ReadFile("../../go.mod")
	require.NoError(t, err)
	assert.NotRegexp(t, "prometheus|opentelemetry", string(goMod))
}

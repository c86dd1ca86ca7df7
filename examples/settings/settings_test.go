package main

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.yaml.in/yaml/v3"
	"golang.org/x/text/encoding/unicode"

	"github.com/poolgen/poolgen/generated/message"
)

// sample is what each file in testdata says.
func sample() message.MessagePoolConfig {
	c := message.DefaultMessagePoolConfig()
	c.MaxActive, c.MaxIdle, c.WhenExhausted = 50, -1, message.MessagePoolFail
	c.TestWhileIdle, c.TimeBetweenEvictionRuns, c.MinEvictableIdleTime = true, 30*time.Second, time.Hour
	return c
}

func save(t *testing.T, name, text string) string {
	path := filepath.Join(t.TempDir(), name)
	require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
	return path
}

func TestEveryFormatGivesTheSameConfigHoweverItWasSaved(t *testing.T) {
	for _, name := range []string{"pool.json", "pool.yaml", "pool.toml", "pool.properties", "pool2.properties"} {
		data, err := os.ReadFile(filepath.Join("testdata", name))
		require.NoError(t, err)
		text := strings.ReplaceAll(string(data), "\r\n", "\n")
		crlf := strings.ReplaceAll(text, "\n", "\r\n")
		utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(crlf)
		require.NoError(t, err)

		for way, saved := range map[string]string{
			"plain":            text,
			"CRLF":             crlf,
			"byte order mark":  "\ufeff" + crlf,
			"UTF-16":           utf16,
			"trailing spaces":  strings.ReplaceAll(text, "\n", "  \n"),
			"no final newline": strings.TrimSpace(text),
		} {
			t.Run(name+"/"+way, func(t *testing.T) {
				config, err := load([]string{save(t, name, saved)}, nil)
				require.NoError(t, err)
				assert.Equal(t, sample(), config)
			})
		}
	}
}

func TestFlagsOverrideTheEnvironmentWhichOverridesFiles(t *testing.T) {
	config, err := load(
		[]string{"-set", "max-wait=5s", "-set", "lifo=false", "testdata/pool.yaml", save(t, "local.toml", "minIdle = 2\nmaxIdle = 10")},
		[]string{"POOL_MAX_IDLE=20", "POOL_MAX_WAIT=1s", "MAX_ACTIVE=1"},
	)
	require.NoError(t, err)
	want := sample()
	want.MinIdle, want.MaxIdle, want.MaxWait, want.LIFO = 2, 20, 5*time.Second, false
	assert.Equal(t, want, config)
}

func TestABareNumberIsNeverTakenForADuration(t *testing.T) {
	const fault = `: MessagePool: maxWait is "5000"; want a duration with a unit`
	for name, text := range map[string]string{
		"a.json": `{"maxWait": 5000}`, "a.yaml": "maxWait: 5000", "a.toml": "maxWait = 5000", "a.properties": "maxWait=5000",
	} {
		_, err := load([]string{save(t, name, text)}, nil)
		assert.ErrorContains(t, err, name+fault)
	}
	_, err := load([]string{"-set", "maxWait=5000"}, nil)
	assert.ErrorContains(t, err, "-set"+fault)
	_, err = load(nil, []string{"POOL_maxWait=5000"})
	assert.ErrorContains(t, err, "POOL_ variables"+fault)
}

func TestATableForEachHostKeepsTheDefaults(t *testing.T) {
	var file struct{ Hosts map[string]map[string]any }
	require.NoError(t, yaml.Unmarshal([]byte("hosts:\n  a: {maxActive: 50}\n  b:\n"), &file))
	for host, maxActive := range map[string]int{"a": 50, "b": 8} {
		config, want := message.DefaultMessagePoolConfig(), message.DefaultMessagePoolConfig()
		want.MaxActive = maxActive
		require.NoError(t, config.Apply(file.Hosts[host]))
		assert.Equal(t, want, config)
	}
}

func TestWhatTheProgramPrintsCanBeReadAgain(t *testing.T) {
	var printed strings.Builder
	require.NoError(t, run([]string{"testdata/pool.toml"}, nil, &printed))
	config, err := load([]string{save(t, "printed.yaml", printed.String())}, nil)
	require.NoError(t, err)
	assert.Equal(t, sample(), config)
}

func TestAConfigStillDecodesStraightIntoAStructThatEmbedsIt(t *testing.T) {
	type service struct {
		message.MessagePoolConfig `yaml:",inline"`
		Address                   string
	}
	want := service{message.DefaultMessagePoolConfig(), "db"}
	fromJSON, fromYAML := service{MessagePoolConfig: want.MessagePoolConfig}, service{MessagePoolConfig: want.MessagePoolConfig}
	want.MaxWait, want.WhenExhausted = 2*time.Second, message.MessagePoolGrow

	require.NoError(t, json.Unmarshal([]byte(`{"address": "db", "maxWait": 2000000000, "whenExhausted": "grow"}`), &fromJSON))
	require.NoError(t, yaml.Unmarshal([]byte("{address: db, maxWait: 2s, whenExhausted: grow}"), &fromYAML))
	assert.Equal(t, want, fromJSON)
	assert.Equal(t, want, fromYAML)
}

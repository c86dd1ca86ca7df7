// Settings builds a pool's config in layers, and prints it: the defaults, then
// each file, then the environment's POOL_ variables, then the -set flags.
// The pool is a sample; import your own in its place.
//
//	POOL_MAX_IDLE=20 go run ./settings -set maxWait=5s settings/testdata/pool.yaml
package main

import (
	"flag"
	"fmt"
	"io"
	"os"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/poolgen/poolgen/generated/message"
)

func main() {
	if err := run(os.Args[1:], os.Environ(), os.Stdout); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func run(args, environ []string, out io.Writer) error {
	config, err := load(args, environ)
	if err != nil {
		return err
	}
	pool, err := message.NewMessagePool(message.MessagePoolFactory{}, func(c *message.MessagePoolConfig) { *c = config })
	if err != nil {
		return err
	}
	defer pool.Close()
	return yaml.NewEncoder(out).Encode(pool.Config())
}

func load(args, environ []string) (message.MessagePoolConfig, error) {
	flags, overrides := flag.NewFlagSet("settings", flag.ExitOnError), map[string]any{}
	flags.Func("set", "a setting, as `name=value`; may be repeated", func(setting string) error {
		name, value, _ := strings.Cut(setting, "=")
		overrides[name] = value
		return nil
	})
	_ = flags.Parse(args) // exits on an error

	config := message.DefaultMessagePoolConfig()
	for _, path := range flags.Args() {
		settings, err := fromFile(path)
		if err == nil {
			err = config.Apply(settings)
		}
		if err != nil {
			return config, fmt.Errorf("%s: %w", path, err)
		}
	}
	if err := config.Apply(fromEnvironment(environ, "POOL_")); err != nil {
		return config, fmt.Errorf("POOL_ variables: %w", err)
	}
	if err := config.Apply(overrides); err != nil {
		return config, fmt.Errorf("-set: %w", err)
	}
	return config, nil
}

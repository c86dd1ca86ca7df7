package main

import (
	"context"
	"embed"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
)

//go:embed go.mod go.sum rivals workload
var benchmarks embed.FS

// build copies the benchmarks into folder, generates their pool there and compiles
// them. So a run measures the templates as they are now, and changes no file of the checkout.
func build(ctx context.Context, folder string, progress *log.Logger) (binary string, err error) {
	source, binary := filepath.Join(folder, "rivals.test.src"), filepath.Join(folder, "rivals.test.exe")
	if err := os.RemoveAll(source); err != nil {
		return "", err
	}
	if err := os.CopyFS(source, benchmarks); err != nil {
		return "", err
	}
	progress.Print("Generating a pool: poolgen -type Message")
	if _, err := execute(ctx, "go", "-C", "..", "run", "./cmd/poolgen", "-type", "Message", filepath.Join(source, "rivals")); err != nil {
		return "", err
	}
	progress.Print("Building the benchmarks")
	_, err = execute(ctx, "go", "-C", source, "test", "-c", "-vet=off", "-o", binary, "./rivals")
	return binary, err
}

func execute(ctx context.Context, name string, args ...string) ([]byte, error) {
	cmd := exec.CommandContext(ctx, name, args...)
	cmd.Env = append(os.Environ(), "POOLGEN_CHECK=", "GOWORK=off")
	out, err := cmd.CombinedOutput()
	if err != nil {
		return nil, fmt.Errorf("%s: %w\n%s", cmd, err, out)
	}
	return out, nil
}

// Package examples holds programs to copy: redis pools connections, gzipserver
// pools memory, and settings reads a config from files, the environment and flags.
// In a module of your own, after copying a folder:
//
//	go get -tool github.com/poolgen/poolgen/cmd/poolgen
//	go mod tidy
//	go generate ./...
package examples

// Package examples holds programs to copy: redis pools connections, and
// gzipserver pools memory. In a module of your own, after copying a folder:
//
//	go get -tool github.com/poolgen/poolgen/cmd/poolgen
//	go mod tidy
//	go generate ./...
package examples

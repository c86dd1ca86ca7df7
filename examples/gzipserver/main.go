// Gzipserver compresses what is posted to /gzip, with pooled buffers and
// gzip.Writers. It serves the pools' metrics at /metrics.
//
//	go run ./gzipserver -address localhost:8080
//	curl --data-binary @go.mod localhost:8080/gzip | gunzip
//	curl localhost:8080/metrics
package main

import (
	"flag"
	"fmt"
	"log"
	"net"
	"net/http"
	"os"
	"time"
)

func main() {
	address := flag.String("address", "", "the host:port to listen on (required)")
	flag.Parse()
	if *address == "" {
		fmt.Fprintln(os.Stderr, "-address is required")
		flag.Usage()
		os.Exit(2)
	}

	listener, err := net.Listen("tcp", *address)
	if err != nil {
		log.Fatal(err)
	}
	log.Print("listening on ", listener.Addr())

	s := newServer()
	httpServer := &http.Server{Handler: s.routes(), ReadTimeout: time.Minute, WriteTimeout: 2 * time.Minute}
	err = httpServer.Serve(listener)
	s.close()
	log.Fatal(err)
}

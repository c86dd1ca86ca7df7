package main

import (
	"context"
	"fmt"
	"math"
	"strings"
)

type (
	Conn    struct{}
	Address interface{}
)

func main() {
	ctx, p := context.Background(), MustNewKeyedConnPool(KeyedConnPoolFactory{})
	for _, key := range []Address{math.NaN(), []int{1}, nil} {
		try := func(name string, call func() error) {
			defer func() {
				if cause := recover(); cause != nil {
					fmt.Printf("%v: %s: panic that names the type: %t\n", key, name, strings.Contains(fmt.Sprint(cause), "[]int"))
				}
			}()
			fmt.Printf("%v: %s: %v\n", key, name, call())
		}
		try("Borrow", func() error { return p.Do(ctx, key, func(*Conn) error { return nil }) })
		try("Add", func() error { return p.Add(ctx, key) })
		try("Prepare", func() error { return p.Prepare(ctx, key) })
		try("Remove", func() error { p.Remove(key); return nil })
		try("KeyStats", func() error { p.KeyStats(key); return nil })
	}
	fmt.Println("keys:", p.Keys())
}

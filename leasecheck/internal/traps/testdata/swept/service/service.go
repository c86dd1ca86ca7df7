// Package service has Evict run by another.
package service

import (
	"example.com/app/janitor"
	"example.com/app/pools"
)

func Start(p *pools.ConnPool) { janitor.Watch(p) }

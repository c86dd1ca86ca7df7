// Package keyed tests what a keyed pool adds to a plain one.
package keyed

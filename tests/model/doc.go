// Package model compares the plain and keyed pools with sequential models, under random calls.
package model

// Package api tests each promise of the plain pool's API.
package api

// Package bubble tests a pool that was created outside any testing/synctest bubble, as a package-level pool is,
// and is then used from bubbles and from outside in turn.
//
// A channel or timer that crosses a bubble's edge is a fatal error of the runtime, which ends all the tests.
// Run with -v to see which had begun.
package bubble

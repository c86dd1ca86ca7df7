// Package load tests that the plain and keyed pools keep serving under overload, outages and competing keys.
package load

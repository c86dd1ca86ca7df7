// Package faults tests each way in which pools are known to fail.
package faults

//go:build !linux

// Bench runs only on Linux.
package main

import "log"

func main() { log.Fatal("the benchmark reads CPU time and memory from /proc, so it needs Linux") }

// A program that only starts and answers: etcd, a controller, or any part of a build that is only inspected.
package main

import "syscall"

func main() { syscall.Write(1, []byte("ready\n")) }

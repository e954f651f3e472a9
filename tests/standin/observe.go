package main

// Variables with which tests watch and steer the stand-in.

import (
	"encoding/json"
	"fmt"
	"os"
	"os/signal"
	"strconv"
	"strings"
	"syscall"
	"time"
)

// STANDIN_REPORT names a file for what the process was given. Byte slices survive JSON exactly.
func report() {
	path := os.Getenv("STANDIN_REPORT")
	if path == "" {
		return
	}
	raw := func(words []string) (all [][]byte) {
		for _, word := range words {
			all = append(all, []byte(word))
		}
		return all
	}
	cwd, _ := syscall.Getwd()
	umask := syscall.Umask(0)
	syscall.Umask(umask)
	data, _ := json.Marshal(map[string]interface{}{
		"argv": raw(os.Args), "env": raw(os.Environ()), "cwd": []byte(cwd), "umask": umask, "pid": os.Getpid(),
		"ignored": []bool{signal.Ignored(syscall.SIGHUP), signal.Ignored(syscall.SIGINT)},
	})
	os.WriteFile(path, data, 0600)
}

// STANDIN_PAUSE names a point at which to write ASSETS/paused, holding the process id, and wait for
// ASSETS/resume. Meanwhile signals are caught and listed in ASSETS/signals.
func pause(point string) {
	if os.Getenv("STANDIN_PAUSE") != point {
		return
	}
	signals := make(chan os.Signal, 16)
	signal.Notify(signals, syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP)
	defer signal.Stop(signals)
	os.WriteFile(asset("pausing"), []byte(strconv.Itoa(os.Getpid())), 0600)
	os.Rename(asset("pausing"), asset("paused"))
	for deadline := time.Now().Add(3 * time.Minute); time.Now().Before(deadline); {
		select {
		case received := <-signals:
			list, _ := os.OpenFile(asset("signals"), os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0600)
			fmt.Fprintln(list, int(received.(syscall.Signal)))
			list.Close()
		case <-time.After(20 * time.Millisecond):
			if os.Remove(asset("resume")) == nil {
				os.Remove(asset("paused"))
				return
			}
		}
	}
	os.Exit(99)
}

// STANDIN_FAIL is a last fatal log line. STANDIN_EXIT is an exit status, or minus a signal to die of.
func finish() {
	status, _ := strconv.Atoi(os.Getenv("STANDIN_EXIT"))
	if message := strings.TrimSpace(os.Getenv("STANDIN_FAIL")); message != "" {
		logLine("fatal", message)
		if status == 0 {
			status = 1
		}
	}
	if status < 0 {
		syscall.Kill(os.Getpid(), syscall.Signal(-status))
		time.Sleep(time.Minute)
	}
	os.Exit(status)
}

// Prints what Go's own readers make of a program: its machine, loader and libraries.
package main

import (
	"debug/elf"
	"debug/macho"
	"encoding/json"
	"io"
	"os"
	"strings"
)

func main() {
	facts := map[string]interface{}{"loader": nil, "libraries": []string{}}
	if file, err := elf.Open(os.Args[1]); err == nil {
		facts["machine"] = file.Machine.String()
		for _, segment := range file.Progs {
			if segment.Type == elf.PT_INTERP {
				text, _ := io.ReadAll(segment.Open())
				facts["loader"] = strings.TrimRight(string(text), "\x00")
			}
		}
		if libraries, _ := file.ImportedLibraries(); libraries != nil {
			facts["libraries"] = libraries
		}
	} else if file, err := macho.Open(os.Args[1]); err == nil {
		facts["machine"] = file.Cpu.String()
	}
	json.NewEncoder(os.Stdout).Encode(facts)
}

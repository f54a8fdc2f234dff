package main

import (
	"bufio"
	"encoding/json"
	"os"
	"strconv"
	"sync"
)

var variants = map[string]func(s *stage){
	// bufio.Scanner gives up at a line of 64 KB, and nobody asks it why.
	"scanner-limit": func(s *stage) {
		s.read = func(handle func([]byte)) {
			for scanner := bufio.NewScanner(os.Stdin); scanner.Scan(); {
				handle(scanner.Bytes())
			}
		}
	},
	// Reads the id into 32 bits.
	"int32-id": func(s *stage) {
		s.work = func(p post, line []byte) error {
			id, _ := p["id"].(json.Number)
			if _, err := strconv.ParseInt(string(id), 10, 32); err != nil {
				return err
			}
			return measure(p, line)
		}
	},
	// Without UseNumber, every number is a float64.
	"float64-numbers": func(s *stage) {
		decode := s.decode
		s.decode = func(line []byte) (p post, err error) {
			if _, err = decode(line); err == nil {
				err = json.Unmarshal(line, &p)
			}
			return p, err
		}
	},
	// Keeps only the fields that it was written for, as a struct does.
	"known-fields-only": func(s *stage) {
		s.work = func(p post, line []byte) error {
			for key := range p {
				switch key {
				case "id", "text", "lang", "score", "pinned", "tags", "user", "stats":
				default:
					delete(p, key)
				}
			}
			return measure(p, line)
		}
	},
	// Decodes every line into the same map, so fields of one post turn up in the next.
	"reuses-map": func(s *stage) {
		shared := post{}
		s.decode = func(line []byte) (post, error) { return decodeInto(shared, line) }
	},
	// A struct matches keys in any case, so an unknown "Text" is taken for the text.
	"folds-key-case": func(s *stage) {
		s.work = func(p post, line []byte) error {
			var known struct{ Text string }
			if _, hasText := p["text"]; hasText {
				json.Unmarshal(line, &known)
				setStats(p, known.Text)
			}
			return nil
		}
	},
	// Makes a list unique through a map, whose order changes from run to run.
	"map-order": func(s *stage) {
		s.work = func(p post, _ []byte) error {
			tags, _ := p["tags"].([]any)
			seen := map[string]bool{}
			for _, tag := range tags {
				name, _ := tag.(string)
				seen[name] = true
			}
			var unique []string
			for name := range seen {
				unique = append(unique, name)
			}
			if unique != nil {
				p["tags"] = unique
			}
			return nil
		}
	},
	// Tests for EOF before it looks at the bytes that came with it.
	"eof-before-data": func(s *stage) {
		s.read = func(handle func([]byte)) {
			input := bufio.NewReader(os.Stdin)
			for line, err := input.ReadBytes('\n'); err == nil; line, err = input.ReadBytes('\n') {
				handle(line)
			}
		}
	},
	// A type assertion with no ok panics on a text that is not a string.
	"panics-on-wrong-type": func(s *stage) {
		s.work = func(p post, _ []byte) error {
			if text, hasText := p["text"]; hasText {
				setStats(p, text.(string))
			}
			return nil
		}
	},
	// Starts a goroutine for each line. That is a fault only where order is promised.
	"goroutines": func(s *stage) {
		var running sync.WaitGroup
		s.finish = running.Wait
		s.handle = func(line []byte) {
			running.Add(1)
			go func() {
				defer running.Done()
				s.process(line)
			}()
		}
	},
	// Flushes only at the end. That is a fault only where streaming is promised.
	"buffers-output": func(s *stage) {
		output := bufio.NewWriter(os.Stdout)
		s.write = func(line []byte) { output.Write(line) }
		s.finish = func() { output.Flush() }
	},
}

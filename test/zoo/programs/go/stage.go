// All the Go stages, as one program. Its arguments name the variants to lay over the sound stage.
package main

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"os"
	"unicode/utf8"
)

type post = map[string]any

type stage struct {
	read   func(handle func(line []byte))
	handle func(line []byte)
	decode func(line []byte) (post, error)
	work   func(p post, line []byte) error
	write  func(line []byte)
	finish func()
}

func readLines(handle func([]byte)) {
	input := bufio.NewReader(os.Stdin)
	for {
		line, err := input.ReadBytes('\n')
		handle(line)
		if err != nil {
			return
		}
	}
}

func decodeInto(p post, line []byte) (post, error) {
	if !utf8.Valid(line) || !json.Valid(line) || bytes.TrimSpace(line)[0] != '{' {
		return nil, errors.New("not a JSON object")
	}
	decoder := json.NewDecoder(bytes.NewReader(line))
	decoder.UseNumber()
	err := decoder.Decode(&p)
	return p, err
}

func setStats(p post, text string) {
	stats, isObject := p["stats"].(post)
	if !isObject {
		stats = post{}
		p["stats"] = stats
	}
	runes := []rune(text)
	stats["chars"] = len(runes)
	if len(runes) > 20 {
		runes = runes[:20]
	}
	stats["preview"] = string(runes)
}

func measure(p post, _ []byte) error {
	if text, isString := p["text"].(string); isString {
		setStats(p, text)
	}
	return nil
}

func store(line []byte, err error) {
	json.NewEncoder(os.Stderr).Encode(post{"message": string(line), "error": err.Error()})
}

func (s *stage) process(line []byte) {
	p, err := s.decode(line)
	if err == nil {
		err = s.work(p, line)
	}
	if err != nil {
		store(line, err)
		return
	}
	output, _ := json.Marshal(p)
	s.write(append(output, '\n'))
}

func main() {
	s := &stage{
		read:   readLines,
		decode: func(line []byte) (post, error) { return decodeInto(post{}, line) },
		work:   measure,
		write:  func(line []byte) { os.Stdout.Write(line) },
		finish: func() {},
	}
	s.handle = s.process
	for _, name := range os.Args[1:] {
		variants[name](s)
	}
	s.read(func(line []byte) {
		if len(bytes.TrimSpace(line)) > 0 {
			s.handle(line)
		}
	})
	s.finish()
}

// The links stage. It passes fields on as text: a struct would drop the unknown ones, and a map of
// `any` would round 64-bit ids.
package main

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"strings"
	"unicode/utf8"
)

const attempts = 3

var (
	known = map[string]any{}
	// Go repeats a request that fails on a reused connection, which would be one try too many.
	client = &http.Client{Transport: &http.Transport{DisableKeepAlives: true}}
	// Escapes as a browser would, so that the shortener sees one request for a link whoever asks.
	likeBrowser = strings.NewReplacer("+", "%20", "%21", "!", "%28", "(", "%29", ")", "%2A", "*")
	errLinks    = errors.New("links must be a list of URLs")
)

func main() {
	// Not a Scanner, which gives up on a line of more than 64 KB.
	input := bufio.NewReader(os.Stdin)
	for {
		line, err := input.ReadString('\n')
		handle(strings.TrimSuffix(line, "\n"))
		if err == io.EOF {
			return
		}
		if err != nil {
			panic(err)
		}
	}
}

func handle(line string) {
	if strings.Trim(line, " \t\r\v\f") == "" {
		return
	}
	post, err := withResolved(line)
	if err != nil {
		json.NewEncoder(os.Stderr).Encode(map[string]string{"message": line, "error": err.Error()})
		return
	}
	fmt.Println(post)
}

func withResolved(line string) (string, error) {
	if !utf8.ValidString(line) || !json.Valid([]byte(line)) {
		return "", errors.New("not JSON")
	}
	// The line is valid, so the decoder's errors need no checking.
	decoder := json.NewDecoder(strings.NewReader(line))
	if first, _ := decoder.Token(); first != json.Delim('{') {
		return "", errors.New("not a post")
	}
	var kept []string
	var links json.RawMessage
	for decoder.More() {
		start := decoder.InputOffset()
		name, _ := decoder.Token()
		var value json.RawMessage
		decoder.Decode(&value)
		if name == "links" {
			links = value
		}
		if name != "resolved" {
			kept = append(kept, strings.TrimLeft(line[start:decoder.InputOffset()], ", \t\r"))
		}
	}
	if links == nil {
		return line, nil
	}
	resolved, err := resolveAll(links)
	if err != nil {
		return "", err
	}
	return fmt.Sprintf(`{%s,"resolved":%s}`, strings.Join(kept, ","), resolved), nil
}

func resolveAll(text json.RawMessage) ([]byte, error) {
	// Pointers, because null would otherwise pass for an empty string.
	var links []*string
	if json.Unmarshal(text, &links) != nil || links == nil {
		return nil, errLinks
	}
	for _, link := range links {
		if link == nil {
			return nil, errLinks
		}
	}
	resolved := make([]any, len(links))
	for index, link := range links {
		var err error
		if resolved[index], err = resolve(*link); err != nil {
			return nil, err
		}
	}
	return json.Marshal(resolved)
}

func resolve(link string) (target any, err error) {
	if target = known[link]; target != nil {
		return target, nil
	}
	for attempt := 0; attempt < attempts; attempt++ {
		if target, err = ask(link); err == nil {
			known[link] = target
			break
		}
	}
	return target, err
}

func ask(link string) (any, error) {
	query := likeBrowser.Replace(url.QueryEscape(link))
	response, err := client.Get(os.Getenv("SHORTENER_URL") + "/resolve?url=" + query)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	if response.StatusCode/100 != 2 {
		return nil, fmt.Errorf("the shortener answered %d", response.StatusCode)
	}
	var answer any
	if err := json.NewDecoder(response.Body).Decode(&answer); err != nil {
		return nil, err
	}
	if answer == nil {
		return nil, errors.New("the shortener answered null")
	}
	// Not a struct, which would take "URL" for "url".
	fields, _ := answer.(map[string]any)
	return fields["url"], nil
}

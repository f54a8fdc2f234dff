contract: links
description: The links stage in Go.
needs: [go]
build: go build -o links links.go
run: ./links

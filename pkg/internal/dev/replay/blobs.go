package main

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"os/exec"
	"strings"
)

// blobs is one git process that serves every file.
type blobs struct {
	process *exec.Cmd
	in      io.WriteCloser
	out     *bufio.Reader
}

func openBlobs(ctx context.Context, dir string) (*blobs, error) {
	process := exec.CommandContext(ctx, "git", "-C", dir, "cat-file", "--batch")
	in, err := process.StdinPipe()
	if err != nil {
		return nil, err
	}
	out, err := process.StdoutPipe()
	if err != nil {
		return nil, err
	}
	return &blobs{process, in, bufio.NewReader(out)}, process.Start()
}

// read returns nothing for a file that a filtered clone lacks.
func (b *blobs) read(id string) ([]byte, error) {
	if _, err := fmt.Fprintln(b.in, id); err != nil {
		return nil, err
	}
	header, err := b.out.ReadString('\n')
	if err != nil || strings.HasSuffix(header, " missing\n") {
		return nil, err
	}
	var size int
	if _, err := fmt.Sscanf(header, id+" blob %d", &size); err != nil {
		return nil, err
	}
	text := make([]byte, size+len("\n"))
	_, err = io.ReadFull(b.out, text)
	return text[:size], err
}

func (b *blobs) close() {
	_ = b.in.Close()
	_ = b.process.Wait() // All that it was asked for has been read.
}

package picture

import (
	"bytes"
	"encoding/binary"
	"slices"
)

// A stripper copies to f.Data only the parts of a file that are known to draw it,
// and nothing from after its end, where a phone puts a video with its own location.
// It reports whether the file is whole. The decoder has checked the signature.
var strippers = map[string]func(f *file, data []byte) bool{"jpeg": stripJPEG, "png": stripPNG, "webp": stripWebP, "gif": stripGIF}

const exifMark = "Exif\x00\x00"

func stripJPEG(f *file, data []byte) bool {
	const (
		firstRestart, start, end, scan = 0xD0, 0xD8, 0xD9, 0xDA
		firstApplication, comment      = 0xE0, 0xFE
	)
	inScan := false
	for {
		i := bytes.IndexByte(data, 0xFF)
		if i < 0 || i+1 == len(data) {
			return false
		}
		if inScan {
			f.Data = append(f.Data, data[:i]...)
		}
		data = data[i:]
		marker := data[1]
		switch {
		case marker == 0xFF: // Padding.
			data = data[1:]
			continue
		case marker == end:
			f.Data = append(f.Data, data[:2]...)
			return true
		case marker == 0 || marker >= firstRestart && marker <= start: // These have no length.
			f.Data, data = append(f.Data, data[:2]...), data[2:]
			continue
		case len(data) < 4:
			return false
		}
		size := 2 + int(binary.BigEndian.Uint16(data[2:]))
		if size < 4 || size > len(data) {
			return false
		}
		segment := data[:size]
		is := func(name string) bool { return bytes.HasPrefix(segment[4:], []byte(name)) }
		switch {
		case marker < firstApplication:
			f.Data = append(f.Data, segment...)
		case marker == comment:
		case is("JFIF\x00"), is("Adobe"): // They say how the colours are coded.
			f.Data = append(f.Data, segment...)
		case is("ICC_PROFILE\x00"):
			f.Data, f.profile = append(f.Data, segment...), append(f.profile, segment...)
		case is(exifMark) && f.exif == nil:
			f.exif = segment[4:]
		}
		data, inScan = data[size:], marker == scan
	}
}

var pngChunks = []string{"IHDR", "PLTE", "IDAT", "IEND", "tRNS", "gAMA", "cHRM", "sRGB", "iCCP", "cICP", "sBIT", "bKGD", "pHYs", "acTL", "fcTL", "fdAT"}

func stripPNG(f *file, data []byte) bool {
	const signature, frame = 8, 12
	f.Data, data = slices.Clone(data[:signature]), data[signature:]
	for len(data) >= frame {
		size, name := frame+int64(binary.BigEndian.Uint32(data)), string(data[4:8])
		switch {
		case size > int64(len(data)):
			return false
		case name == "eXIf":
			f.exif = data[8 : size-4]
		case slices.Contains(pngChunks, name):
			f.Data = append(f.Data, data[:size]...)
		}
		if data = data[size:]; name == "IEND" {
			return true
		}
	}
	return false
}

var webpChunks = []string{"VP8 ", "VP8L", "VP8X", "ALPH", "ANIM", "ANMF", "ICCP"}

func stripWebP(f *file, data []byte) bool {
	const header, frame, hasExifOrXMP = 12, 8, 0x0C
	whole := frame + int64(binary.LittleEndian.Uint32(data[4:]))
	if whole < header || whole > int64(len(data)) {
		return false
	}
	f.Data, data = slices.Clone(data[:header]), data[header:whole]
	for len(data) >= frame {
		size, name := frame+int64(binary.LittleEndian.Uint32(data[4:])), string(data[:4])
		if size > int64(len(data)) {
			return false
		}
		padded, at := min(size+size%2, int64(len(data))), len(f.Data)
		if slices.Contains(webpChunks, name) {
			f.Data = append(f.Data, data[:padded]...)
		}
		switch {
		case name == "EXIF":
			f.exif = data[frame:size]
		case name == "VP8X" && size > frame:
			f.Data[at+frame] &^= hasExifOrXMP
		}
		data = data[padded:]
	}
	binary.LittleEndian.PutUint32(f.Data[4:], uint32(len(f.Data)-frame))
	return true
}

func stripGIF(f *file, data []byte) bool {
	const header, descriptor, extension, frame, end = 13, 10, 0x21, 0x2C, 0x3B
	palette := func(flags byte) int { return int(flags>>7) * 3 << (flags&7 + 1) }
	size := header + palette(data[10])
	f.Data, data = slices.Clone(data[:size]), data[size:]
	for len(data) > 0 && data[0] != end {
		switch {
		case data[0] == extension:
			size = 2
		case data[0] == frame && len(data) >= descriptor:
			size = descriptor + palette(data[descriptor-1]) + 1
		default:
			return false
		}
		for size < len(data) && data[size] != 0 {
			size += 1 + int(data[size])
		}
		if size++; size > len(data) {
			return false
		}
		// The extensions that stay give a frame's delay, and the number of loops.
		if data[0] == frame || data[1] == 0xF9 || bytes.HasPrefix(data[1:], []byte("\xFF\x0BNETSCAPE2.0")) {
			f.Data = append(f.Data, data[:size]...)
		}
		data = data[size:]
	}
	f.Data = append(f.Data, end)
	return len(data) > 0
}

package proxy

// growStack grows a small stack to 8 KiB in one step, while it has few frames to copy. A dial or the rules would
// otherwise grow it repeatedly at a much greater depth.
//
//go:noinline
func growStack() {
	var frame [5 << 10]byte
	keepFrame(&frame)
}

//go:noinline
func keepFrame(*[5 << 10]byte) {}

package mockserver

const (
	maxBodyBytes   = 8 << 20
	maxUploadBytes = 64 << 20

	// taskBytes is the estimated size of a task's events and output, excluding its request body.
	taskBytes = 64 << 10
	// recordBytes is the estimated size of an object that holds only a few ids.
	recordBytes = 1 << 10

	maxRunningBytes  = 256 << 20
	maxRetainedBytes = 128 << 20
)

// A memoryTracker bounds memory use. New tasks are rejected above maxRunningBytes, and other objects are evicted,
// oldest first, above maxRetainedBytes.
type memoryTracker struct {
	runningBytes  int
	retainedBytes int
	retained      []retainedObject // oldest first
}

type retainedObject struct {
	size  int
	evict func()
}

func (m *memoryTracker) retain(size int, evict func()) {
	m.retained = append(m.retained, retainedObject{size, evict})
	m.retainedBytes += size
	for m.retainedBytes > maxRetainedBytes {
		oldest := m.retained[0]
		m.retained[0], m.retained = retainedObject{}, m.retained[1:]
		m.retainedBytes -= oldest.size
		oldest.evict()
	}
}

// Package factstore retains small facts about tasks, sessions and other objects, so that rules can compare one
// exchange with another.
//
// A store may evict whole keys, and the oldest facts of a key. A rule must therefore report a finding only from
// facts that are present, never from the absence of one.
package factstore

import (
	"iter"
	"time"

	"github.com/cespare/xxhash/v2"

	"github.com/uhp-probe/uhp-probe/internal/core/uhp"
)

// A Store retains facts and has them evaluated. It is safe for concurrent use.
type Store interface {
	// Start sets the evaluator. It is called once, before the first Add.
	Start(Evaluator)
	// Add stores f under its Keys, and passes it to the evaluator either at once or later. It never blocks.
	Add(f Fact)
	// IsShared reports whether other processes add facts too, so that this one observes only part of the traffic.
	IsShared() bool
}

// An Evaluator applies the rules to the facts of a Store.
type Evaluator interface {
	// Evaluate applies the rules to f and its history. Facts on several replicas can prove the same finding, so
	// one is reported only if claim returns true for its key. A nil claim accepts all.
	Evaluate(f Fact, history History, claim func(finding Key) bool)
	// Skip marks the exchange of f as not verified by the rules that subscribe to f.
	Skip(f Fact, reason string)
}

// A Fact is a pointer to a struct that embeds Metadata. It contains no secret and no content, survives a round
// trip through JSON, and must not be modified after it is stored.
type Fact interface {
	GetMetadata() *Metadata
}

// Metadata has the fields that are common to all facts.
type Metadata struct {
	Source Source `json:"Source"`
	// The fact was true at some time from Since to At. For a fact from a response, these are the times of the
	// request and of the response.
	Since time.Time `json:"Since" bound:"lower"`
	At    time.Time `json:"At" bound:"upper"`
	// Keys are the keys that the fact is stored under.
	Keys []Key `json:"-"`
	// Related are further keys whose facts are included in every History that has this fact under one of its own
	// keys.
	Related []Key `json:"Related,omitempty"`
	// Of the facts with the same DedupKey under one key, only the first and the latest are retained.
	DedupKey Key `json:"Slot"`
}

// Source is the exchange that a fact came from.
type Source struct {
	Exchange string `json:"Exchange"`
	Host     string `json:"Host"`
	Op       uhp.Op `json:"Op"`
	Route    string `json:"Route"`
	Method   string `json:"Method"`
	Path     string `json:"Path"`
	Probe    string `json:"Probe,omitempty"`
	Masked   bool   `json:"Masked,omitzero"`
	// Caller is a hash of the request's credentials, or 0 if it had none.
	Caller uint64 `json:"Caller"`
	// Status and Version are those of the response, or zero before it arrives.
	Status  int    `json:"Status"`
	Version string `json:"Version"`
}

// GetMetadata implements Fact.
func (m *Metadata) GetMetadata() *Metadata { return m }

// Precedes reports whether m was observed before the request of later started.
func (m *Metadata) Precedes(later Fact) bool {
	return m != later.GetMetadata() && !m.At.After(later.GetMetadata().Since)
}

// Key identifies an object, such as a task. It is a hash, so it has a fixed size and does not reveal the ID.
type Key uint64

// NewKey returns the hash of parts.
func NewKey(parts ...string) Key {
	var d xxhash.Digest
	d.Reset()
	for _, part := range parts {
		_, _ = d.WriteString(part)
		_, _ = d.WriteString("\x00")
	}
	return Key(d.Sum64())
}

// History has the facts under a fact's Keys and under their Related keys, as one list per key. A fact may be in
// several lists.
type History [][]Fact

// SelectFacts yields the facts of type F.
func SelectFacts[F Fact](h History) iter.Seq[F] {
	return func(yield func(F) bool) {
		for _, facts := range h {
			for _, fact := range facts {
				if f, ok := fact.(F); ok && !yield(f) {
					return
				}
			}
		}
	}
}

// FindLatest returns the most recent fact of type F that satisfies match, or nil.
func FindLatest[F Fact](h History, match func(F) bool) F {
	var latest F
	found := false
	for f := range SelectFacts[F](h) {
		if match(f) && (!found || !f.GetMetadata().At.Before(latest.GetMetadata().At)) {
			latest, found = f, true
		}
	}
	return latest
}

// ContainsFact reports whether a fact of type F satisfies match.
func ContainsFact[F Fact](h History, match func(F) bool) bool {
	for f := range SelectFacts[F](h) {
		if match(f) {
			return true
		}
	}
	return false
}

// TaskFact is a fact that may name a task.
type TaskFact interface {
	Fact
	GetTaskID() string
}

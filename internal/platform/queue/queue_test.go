package queue

import (
	"context"
	"errors"
	"reflect"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"github.com/uhp-probe/uhp-probe/internal/devtools/testenv"
)

func TestQueueConsumesFirstItemImmediatelyAndBatchesTheRest(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var batches [][]int
		q := New(10, time.Second, func(b []int) { batches = append(batches, slices.Clone(b)) })
		for i := range 3 {
			q.Push(i)
			synctest.Wait()
		}
		testenv.RequireNoError(t, q.Close(t.Context()))
		if expected := [][]int{{0}, {1, 2}}; !reflect.DeepEqual(batches, expected) {
			t.Errorf("batches = %v, expected %v", batches, expected)
		}
		if q.Push(3) {
			t.Error("a closed queue accepted an item")
		}
	})
}

func TestQueuePushAndCloseDoNotWaitForBlockedConsumer(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		unblock := make(chan struct{})
		defer close(unblock)
		q := New(2, 0, func([]int) { <-unblock })
		q.Push(0)
		synctest.Wait()
		if actual := []bool{q.Push(1), q.Push(2), q.Push(3)}; !slices.Equal(actual, []bool{true, true, false}) {
			t.Errorf("pushes = %v, expected the third rejected", actual)
		}
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		if err := q.Close(ctx); !errors.Is(err, context.DeadlineExceeded) {
			t.Errorf("Close = %v, expected a timeout", err)
		}
	})
}

package turns_test

import (
	"errors"
	"strings"
	"testing"

	"agentdesk/agent"
	"agentdesk/agent/controller"
	"agentdesk/gui/turns"
)

func TestOnlyTheLastTurnAtTheStepLimitOffersToContinue(t *testing.T) {
	limit, _ := errors.AsType[*agent.Failure](agent.ErrMaxRounds)
	stopped := message(agent.Assistant, agent.Failed, new(*limit))
	got := strings.Join(outline(new(turns.Mapper).Source(controller.View{Messages: []*agent.Entry{stopped, stopped}}, nil)), "\n")
	if strings.Count(got, "[Continue]") != 1 || !strings.HasSuffix(got, "[Retry] [Continue]") {
		t.Errorf("got %s", got)
	}
}

package socket

import "agentdesk/agent"

// topic is where a server may say what the run has cost.
func (r *run) topic() string { return "run:" + r.RunID + ":status" }

func (r *run) subscribe() {
	if r.config.Profile.Topics {
		r.send(Frame{Type: TypeSubscribe, Topic: r.topic(), After: r.status.last})
	}
}

func (r *run) unsubscribe() {
	if r.config.Profile.Topics {
		r.send(Frame{Type: TypeUnsubscribe, Topic: r.topic()})
	}
}

// receiveStatus takes usage from the frame itself or from its payload, as both are in use.
func (r *run) receiveStatus(f *received) {
	verdict := apply
	if f.Type == TypeSnapshot {
		r.status = sequence{last: max(f.Seq, 0)}
	} else {
		verdict = r.status.admit(f.Seq)
	}
	switch verdict {
	case repair:
		r.subscribe()
	case apply:
		if f.Message != nil {
			f.Messages = append(f.Messages, *f.Message)
		}
		for _, item := range f.Messages {
			if item.RunID == "" || item.RunID == r.RunID {
				r.spend(item.Type, item.CostUSD)
			}
		}
		r.spend(TypeUsage, f.CostUSD)
	}
}

// spend emits a cost, and reports whether there was one.
func (r *run) spend(t Type, costUSD *float64) bool {
	valid := t == TypeUsage && costUSD != nil && *costUSD >= 0
	if valid {
		r.emit(agent.Event{Kind: agent.Spent, Usage: &agent.Usage{CostUSD: costUSD}})
	}
	return valid
}

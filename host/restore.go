package host

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
	"time"

	"agentdesk/agent"
	"agentdesk/agent/controller"
	"agentdesk/agent/link"
	"agentdesk/storage"
	"agentdesk/workspace"
)

// restoreCommands are the commands that change a folder's files: rewinds, reverts, merges and their undoing.
type restoreCommands struct{ *session }

func (s restoreCommands) register(conn *link.Conn) {
	conn.HandleGet(s.preview)
	conn.Handle(s.restore)
}

// A restoration is one agent.Restore on its way.
type restoration struct {
	*Host
	list   checkpointList
	record storage.Checkpoint       // Open if an earlier try has stored it
	turns  checkpointList           // that a rewind undoes
	spared map[string]agent.LeftOut // by path, once fill has run
	fill   func(*workspace.Plan) error
}

// newRestoration works out which folder is to change, and how.
func (h *Host) newRestoration(conversation, id string, wanted agent.Restore) (*restoration, error) {
	list, err := h.checkpointsOf(conversation)
	if err != nil {
		return nil, err
	}
	x := &restoration{Host: h, list: list, record: list.withID(id), spared: map[string]agent.LeftOut{}}
	if last := list.undoable(); x.record.ID == "" && last.Open && last.Restore == agent.Rewind && wanted.Kind == agent.Rewind {
		x.record = last
	}
	if x.record.ID != "" {
		x.fill = func(p *workspace.Plan) error { return p.Add(deltaOf(x.record), nil) }
		return x, nil
	}
	x.record = storage.Checkpoint{ID: id, Conversation: conversation, Kind: storage.OfRestore, Restore: wanted.Kind}
	switch wanted.Kind {
	case agent.Rewind:
		err = x.rewind(wanted.Turn, wanted.All)
	case agent.Revert:
		err = x.revert(wanted)
	case agent.Bring:
		err = x.bring()
	default:
		err = x.undo()
	}
	return x, err
}

func (x *restoration) rewind(first int, all bool) error {
	if first != 0 {
		if _, err := x.recordedTurn(x.list, x.record.Conversation, first); err != nil {
			return err
		}
	}
	first = cmp.Or(first, x.list.changes().LastTurn(true), math.MaxInt)
	x.turns = slices.DeleteFunc(x.list.turns(first, math.MaxInt), func(c storage.Checkpoint) bool { return c.Unrecorded })
	if !slices.ContainsFunc(x.turns, func(c storage.Checkpoint) bool { return c.Files > 0 }) {
		return errors.New("no recorded change to files is left to rewind")
	}
	last := x.turns[len(x.turns)-1]
	if x.turns[0].Root != last.Root {
		return fmt.Errorf("turn %d was in another folder, %s", x.turns[0].Turn, x.turns[0].Root)
	}
	x.record.Root, x.record.Turn, x.record.LastTurn = last.Root, first, last.Turn
	x.fill = func(p *workspace.Plan) error {
		for _, turn := range slices.Backward(x.turns) {
			except, err := x.undoneIn(turn)
			if err == nil && !all {
				err = x.spare(turn, except)
			}
			if err = cmp.Or(err, p.Add(deltaOf(turn).Reversed(), except)); err != nil {
				return err
			}
		}
		return nil
	}
	return nil
}

// spare adds to except the files of a turn that are rewound only on request.
func (x *restoration) spare(turn storage.Checkpoint, except map[string]bool) error {
	detail, err := x.store.CheckpointDetail(turn.ID)
	for _, file := range detail.Spared {
		if !except[file.Path] {
			except[file.Path], x.spared[file.Path] = true, file
		}
	}
	return err
}

// undoneIn names the files whose change in a turn has been undone already.
func (x *restoration) undoneIn(turn storage.Checkpoint) (map[string]bool, error) {
	undone := map[string]bool{}
	for _, restore := range x.list.restoresOf(turn) {
		detail, err := x.store.CheckpointDetail(restore.ID)
		if err != nil {
			return nil, err
		}
		for _, name := range detail.Settled {
			undone[name] = true
		}
	}
	return undone, nil
}

func (x *restoration) revert(wanted agent.Restore) error {
	turns := x.list.turns(wanted.Turn, cmp.Or(wanted.Turn, math.MaxInt))
	if len(turns) == 0 {
		return errors.New("that change is no longer recorded")
	}
	last := turns[len(turns)-1]
	x.record.Root = last.Root
	if wanted.Hunk == 0 {
		x.record.Turn, x.record.LastTurn = turns[0].Turn, last.Turn
	}
	x.fill = func(p *workspace.Plan) error { return p.AddRevert(wanted.File, wanted.Hunk) }
	return nil
}

func (x *restoration) bring() error {
	w, err := x.worktreeOf(x.record.Conversation)
	if err != nil {
		return err
	}
	x.record.Root = w.Origin
	x.fill = func(p *workspace.Plan) error { return p.AddWorktree(w) }
	return x.refuseIfAtWork(w.Folder)
}

func (x *restoration) undo() error {
	last := x.list.undoable()
	if last.ID == "" {
		return errors.New("there is no rewind, revert or merge to undo")
	}
	x.record.Root, x.record.Restore, x.record.Undoes = last.Root, agent.Undo, last.ID
	x.fill = func(p *workspace.Plan) error {
		if last.Restore == agent.Bring && !x.hasWorktree(last.Conversation) {
			return errors.New("the merge cannot be undone: its worktree is gone, so the main folder may have the only copy of that work")
		}
		return p.Add(deltaOf(last).Reversed(), nil)
	}
	return nil
}

// withPlan calls do while no agent works in the folder. None can begin either, since a turn waits for its checkpoint.
func (x *restoration) withPlan(ctx context.Context, do func(*workspace.Recorder, *workspace.Plan) error) error {
	if err := x.refuseIfAtWork(x.record.Root); err != nil { // without waiting for that run's checkpoint
		return err
	}
	return x.withRecorder(ctx, x.record.Root, func(rec *workspace.Recorder) error {
		plan, err := rec.NewPlan()
		if err != nil {
			return err
		}
		defer plan.Close()
		if err := cmp.Or(x.refuseIfAtWork(x.record.Root), x.fill(plan)); err != nil {
			return err
		}
		return do(rec, plan)
	})
}

func (h *Host) refuseIfAtWork(root string) error {
	for _, r := range h.liveRuns() {
		conv, err := h.store.Conversation(r.Conversation)
		if err == nil && conv.Folder != "" && workspace.Overlaps(conv.Folder, root) {
			return fmt.Errorf("an agent is at work in that folder, in “%s”; wait for it, or stop it", conv.Title)
		}
	}
	return nil
}

func (s restoreCommands) preview(ctx context.Context, c controller.PreviewRestore) (p agent.Preview, err error) {
	x, err := s.host.newRestoration(c.Conversation, "", c.Restore)
	if err != nil {
		return p, s.host.preferBusy(c.Conversation, err)
	}
	r := x.record
	p = agent.Preview{Kind: r.Restore, Root: r.Root, Turn: r.Turn, LastTurn: r.LastTurn, Unfinished: r.Open}
	err = x.withPlan(ctx, func(_ *workspace.Recorder, plan *workspace.Plan) error {
		p.Files, p.Fingerprint = plan.Files(), plan.Fingerprint()
		return nil
	})
	if err == nil && len(x.turns) > 0 {
		x.describeTurns(&p)
	}
	return p, err
}

// preferBusy explains a lack of changes by a turn that has not ended, if there is one.
func (h *Host) preferBusy(conversation string, err error) error {
	if conv, unread := h.store.Conversation(conversation); unread == nil && conv.Folder != "" {
		return cmp.Or(h.refuseIfAtWork(workspace.RootOf(conv.Folder)), err)
	}
	return err
}

// describeTurns adds to the preview of a rewind what the store has on its turns. What cannot be read is left out.
func (x *restoration) describeTurns(p *agent.Preview) {
	var answers []agent.Message
	for _, turn := range x.turns {
		answer, _ := x.store.Entry(turn.ID)
		detail, _ := x.store.CheckpointDetail(turn.ID)
		answers, p.LeftOut = append(answers, answer.Message), append(p.LeftOut, detail.LeftOut...)
	}
	p.LeftOut, p.Spared = workspace.Distinct(p.LeftOut), workspace.Distinct(slices.Collect(maps.Values(x.spared)))
	conv, _ := x.store.Conversation(x.record.Conversation)
	named := workspace.NamedBy(answers, conv.Folder, p.Root)
	for i, file := range p.Files {
		p.Files[i].Unnamed = !named[file.Path]
	}
	p.Prompt, _ = x.store.PromptOfTurn(conv.ID, p.Turn)
}

func (s restoreCommands) restore(ctx context.Context, c controller.RestoreFiles) error {
	x, err := s.host.newRestoration(c.Conversation, c.ID, c.Restore)
	if err != nil || !x.record.Created.IsZero() && !x.record.Open {
		return err
	}
	// Once files change, a face that goes must not leave half of them.
	return x.withPlan(context.WithoutCancel(ctx), func(rec *workspace.Recorder, plan *workspace.Plan) error {
		// A command that is sent again was checked the first time, and has changed files itself since.
		again := x.record.Open && x.record.ID == c.ID
		if !again && c.Kind != agent.Revert && plan.Fingerprint() != c.Fingerprint {
			return errors.New("files have changed since the preview, so nothing was done; look again")
		}
		if x.repeatsRewind(plan) {
			return nil
		}
		if x.record.Open {
			err = x.narrow(rec, plan, c)
		} else {
			err = x.begin(plan, c)
		}
		if err != nil {
			return err
		}
		if err := plan.Apply(); err != nil {
			return fmt.Errorf("the %s is unfinished; try it again, or undo it: %w", x.record.Restore, err)
		}
		return x.finish(rec, plan)
	})
}

// repeatsRewind reports whether an earlier rewind has left this one nothing to do. If it were stored, the
// next undo would go to it and put nothing back.
func (x *restoration) repeatsRewind(plan *workspace.Plan) bool {
	stands := func(turn storage.Checkpoint) bool { return !x.list.isRewound(turn) }
	return len(x.turns) > 0 && !slices.ContainsFunc(x.turns, stands) && len(plan.Files()) == 0
}

// begin stores a plan with all that it will overwrite.
func (x *restoration) begin(plan *workspace.Plan, c controller.RestoreFiles) error {
	if err := plan.LeaveOut(c.LeaveOut); err != nil {
		return err
	}
	planned := agent.Preview{Kind: c.Kind, Files: plan.Files()}
	if err := planned.Refusal(); err != nil {
		return err
	}
	delta, err := plan.Save()
	if err != nil {
		return err
	}
	r := &x.record
	r.From, r.To, r.Open, r.Created = delta.From, delta.To, true, time.Now()
	var names []string
	for _, f := range planned.Files {
		if f.Conflict == "" {
			names = append(names, f.Path)
		}
	}
	// A file that is spared in one turn may be in the plan for another.
	settled := slices.DeleteFunc(plan.Settled(), func(name string) bool { return x.spared[name].Path != "" })
	r.Notice, r.Detail = x.notice(names, c.Hunk), &storage.CheckpointDetail{Settled: settled}
	return x.store.SaveCheckpoints(r.Conversation, *r)
}

// narrow takes the files that are to be left out from a restore that was cut short, and from the plan for its rest.
func (x *restoration) narrow(rec *workspace.Recorder, plan *workspace.Plan, c controller.RestoreFiles) error {
	var names []string
	for _, f := range plan.Files() {
		if slices.Contains(c.LeaveOut, f.Path) {
			names = append(names, f.Path)
		}
	}
	if len(names) == 0 {
		return nil
	}
	r := &x.record
	detail, unread := x.store.CheckpointDetail(r.ID)
	delta, err := rec.Without(deltaOf(*r), names)
	if err = cmp.Or(unread, err, plan.LeaveOut(names)); err != nil {
		return err
	}
	detail.Settled = slices.DeleteFunc(detail.Settled, func(name string) bool { return slices.Contains(names, name) })
	r.From, r.To, r.Detail, r.Notice = delta.From, delta.To, &detail, x.notice(plan.Settled(), c.Hunk)
	return x.store.SaveCheckpoints(r.Conversation, *r)
}

// notice is what the agent is told with its next prompt.
func (x *restoration) notice(names []string, hunk int) string {
	const most = 100
	r, undone := x.record, x.list.withID(x.record.Undoes)
	var what string
	switch {
	case len(names) == 0, r.Restore == agent.Bring, undone.Restore == agent.Bring, undone.Notice != "":
		return ""
	case r.Restore == agent.Undo:
		what = "has put back your changes, which were undone,"
	case r.Restore == agent.Rewind:
		what = fmt.Sprintf("has rewound your changes from turn %d on", r.Turn)
	case hunk != 0:
		what = "has reverted part of your changes"
	default:
		what = "has reverted your changes"
	}
	if len(names) > most {
		names = append(names[:most], fmt.Sprint("and ", len(names)-most, " more"))
	}
	return fmt.Sprintf("[The user %s in these files of %s: %s. Read them again before you rely on them.]", what, r.Root, strings.Join(names, ", "))
}

// finish is for when the files have changed.
func (x *restoration) finish(rec *workspace.Recorder, plan *workspace.Plan) error {
	r := x.record
	r.Open = false
	changed := []storage.Checkpoint{r}
	undone := x.list.withID(r.Undoes)
	if undone.ID != "" {
		undone.Undone, undone.Notice = true, ""
		changed = append(changed, undone)
	}
	if r.Restore == agent.Bring || undone.Restore == agent.Bring {
		return errors.Join(x.noteBrought(plan), x.store.SaveCheckpoints(r.Conversation, changed...))
	}
	sum, err := x.sumWith(rec, r)
	if err != nil {
		return err
	}
	return x.store.SaveCheckpoints(r.Conversation, append(changed, sum)...)
}

func (x *restoration) noteBrought(plan *workspace.Plan) error {
	w, err := x.worktreeOf(x.record.Conversation)
	switch {
	case errors.Is(err, errNoWorktree): // it has been removed since
		return nil
	case err != nil:
		return err
	case x.record.Restore == agent.Undo:
		return w.ForgetBrought()
	}
	return w.NoteBrought(plan.Settled())
}

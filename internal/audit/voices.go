package audit

import "slices"

// assignVoices joins the signer ids that sign with one key, and marks the
// newcomers. Only a signature joins ids, since anybody can copy a public key into
// their own signer file. Where no run is established, nobody is a newcomer.
func assignVoices(entries []*Entry) {
	signed := slices.DeleteFunc(slices.Clone(entries), func(e *Entry) bool {
		return e.Run == nil || e.Signature == nil || e.Signer != e.Folder || e.Revoked()
	})
	joinedTo := map[string]string{} // an id to an earlier one of its voice
	first := func(id string) string {
		for joinedTo[id] != "" {
			id = joinedTo[id]
		}
		return id
	}
	holders := map[string]string{}
	for _, e := range signed {
		key := e.Signature.Name()
		if holders[key] == "" {
			holders[key] = e.Folder
		} else if a, b := first(holders[key]), first(e.Folder); a != b {
			joinedTo[max(a, b)] = min(a, b)
		}
	}
	established := map[string]bool{}
	for _, e := range signed {
		if e.SignedBy.Established && e.Status() == Current {
			established[first(e.Folder)] = true
		}
	}
	for _, e := range entries {
		e.FirstID = first(e.Folder)
		e.Newcomer = len(established) > 0 && !established[e.FirstID] && (e.SignedBy == nil || !e.SignedBy.Established)
	}
}

func newcomersLast(a, b *Entry) int {
	switch {
	case a.Newcomer == b.Newcomer:
		return 0
	case a.Newcomer:
		return 1
	}
	return -1
}

package catalog

import "slices"

// UnratedFile lists the devices that are known to have no facts.
const UnratedFile = "content/catalog/unrated.csv"

// Unrated is a device that no row could describe honestly: a row of unrated.csv.
type Unrated struct {
	Name   string `json:"name" column:"required"`
	Reason string `json:"reason" column:"required"`
}

// IsUnrated reports whether the site lists the device as one without facts.
func (c *Catalog) IsUnrated(device string) bool {
	return slices.ContainsFunc(c.Unrated, func(u *Unrated) bool { return plainKey(u.Name) == plainKey(device) })
}

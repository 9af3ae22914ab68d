// Package mathfont holds Latin Modern Math 1.959, unchanged.
//
// Copyright 2012–2014 by B. Jackowski, P. Strzelczyk and P. Pianowski, on behalf of the TeX
// users groups. It is under the GUST Font License, in GUST-FONT-LICENSE.txt.
package mathfont

import _ "embed"

// OTF is the font's file.
//
//go:embed latinmodern-math.otf
var OTF string

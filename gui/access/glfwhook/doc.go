// Package glfwhook hears of a window's keys, focus and place before Fyne does. A screen reader needs all three,
// and Fyne tells only the focused widget of a key. The hooks stand in front of Fyne's own GLFW callbacks,
// and only while a reader is on.
package glfwhook

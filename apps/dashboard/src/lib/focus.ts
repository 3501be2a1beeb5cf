/** A ref for the element that should have the focus as soon as it exists. */
export function takeFocus(element: HTMLElement | null): void {
  element?.focus({ preventScroll: true });
}

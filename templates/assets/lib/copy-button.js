/**
 * Gives a block a button that copies its text.
 * @template {Element} T
 * @param {T} block
 */
export function copyButton(block) {
  if (!navigator.clipboard) return block;
  const text = block.textContent ?? "";
  const button = Object.assign(document.createElement("button"), { type: "button", textContent: "Copy" });
  button.setAttribute("aria-live", "polite");
  button.addEventListener("click", async () => {
    button.textContent = await navigator.clipboard.writeText(text).then(
      () => "Copied",
      () => "Not allowed",
    );
    setTimeout(() => {
      button.textContent = "Copy";
    }, 1500);
  });
  block.append(button);
  return block;
}

/** Gives each element of class "copy" a button that copies its text. */

for (const block of navigator.clipboard ? document.querySelectorAll(".copy") : []) {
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
}

/** Gives each element of class "copy" a button that copies its text. */
import { copyButton } from "./copy-button.js";

for (const block of document.querySelectorAll(".copy")) copyButton(block);

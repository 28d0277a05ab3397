/** Gives each element of class "copy" a button that copies its text. */
import { copyable } from "./command-box.js";

for (const block of document.querySelectorAll(".copy")) copyable(block);

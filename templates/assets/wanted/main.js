/** The wanted page only offers its commands for copying. */
import "../lib/copy.js";

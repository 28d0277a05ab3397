/** For a page whose only script offers its commands for copying. */
import "../lib/copy.js";

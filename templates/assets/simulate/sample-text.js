/** The texts that the simulator streams. No DOM. */
import * as Pace from "../lib/pace.js";

const prose = `A good loaf needs four ingredients and a day in which you are mostly doing something else. Start the evening before. Stir 500 grams of flour, 350 grams of water, 10 grams of salt and a pinch of yeast in a large bowl until no dry patches remain. It will look rough and feel sticky. Cover it and leave it for half an hour, so that the flour can drink.

Now wet one hand, reach under the dough, pull a side up and lay it over the middle. Turn the bowl and do the same three more times. Repeat this twice before you go to bed. Each time the dough will be smoother and will resist you a little more, because the proteins in the flour are linking into a net that can hold gas. Nothing is gained by force here. Time does the work that kneading would.

By morning it should have doubled, with bubbles on top and a wobble when you shake the bowl. If your kitchen is cold and it has hardly moved, wait. The dough is a better guide than the clock, and the commonest mistake is to bake too soon. If it has risen and sunk again, carry on anyway, and use less yeast next time.

Tip it onto a floured table. Fold the edges to the centre, turn it over, and drag it gently toward you until the surface is tight. Put it seam side up in a bowl lined with a floured cloth, and let it rest for an hour. Meanwhile heat the oven as far as it goes, with a heavy lidded pot inside. The pot matters more than any other tool: it traps the steam that keeps the crust soft while the loaf is still growing.

Turn the dough into the hot pot, cut one long slash across the top, and put the lid on. Bake for twenty minutes, then take the lid off and give it twenty more. Let it get darker than seems wise, since most of the flavour is in the crust. It is done when it feels light for its size and sounds hollow underneath.

The last step is the hardest. Leave it on a rack for an hour before you cut it, because the inside is still setting, and a knife will turn it to paste. If the room is quiet, you can hear the crust crackle as it cools. Write down what you did, change one thing next time, and within a month you will have a recipe that suits your own flour and your own oven.

`;

const code = `from collections import deque

STEPS = ((0, 1), (1, 0), (0, -1), (-1, 0))


def parse_maze(text):
    """Return the open cells, the start and the goal."""
    cells, start, goal = set(), None, None
    for y, line in enumerate(text.splitlines()):
        for x, mark in enumerate(line):
            if mark == "#":
                continue
            cells.add((x, y))
            if mark == "S":
                start = (x, y)
            elif mark == "G":
                goal = (x, y)
    if start is None or goal is None:
        raise ValueError("a maze needs an S and a G")
    return cells, start, goal


def shortest_path(cells, start, goal):
    """Search breadth first; None if there is no way."""
    came_from = {start: None}
    frontier = deque([start])
    while frontier and goal not in came_from:
        x, y = here = frontier.popleft()
        for dx, dy in STEPS:
            there = (x + dx, y + dy)
            if there in cells and there not in came_from:
                came_from[there] = here
                frontier.append(there)
    if goal not in came_from:
        return None
    path = [goal]
    while path[-1] != start:
        path.append(came_from[path[-1]])
    return path[::-1]


def draw(text, path):
    rows = [list(line) for line in text.splitlines()]
    for x, y in path[1:-1]:
        rows[y][x] = "."
    return "\\n".join("".join(row) for row in rows)


`;

// Prose is paced so that the words on screen match the words-per-second figure.
const proseTokens = prose.trim().split(/\s+/).length / Pace.WORDS_PER_TOKEN;
const samples = {
  prose: { text: prose, perToken: prose.length / proseTokens },
  code: { text: code, perToken: 4 },
};

/**
 * The text of the tokens from one count up to another. A sample repeats when it runs out.
 * @param {string} kind "prose" or "code"
 * @param {number} from
 * @param {number} to
 */
export function between(kind, from, to) {
  const { text, perToken } = kind === "code" ? samples.code : samples.prose;
  const start = Math.round(from * perToken);
  const length = Math.round(to * perToken) - start;
  const offset = start % text.length;
  return text.repeat(Math.ceil((offset + length) / text.length)).slice(offset, offset + length);
}

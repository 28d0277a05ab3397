/** Sorts the files that a reader brings by their content, and judges each run and correction note among them. No DOM. */
import * as Signature from "./signature.js";
import * as SignedRun from "./signed-run.js";
import * as Toml from "./toml.js";

/** @typedef {{ name: string, bytes: Uint8Array<ArrayBuffer> }} Dropped */
/** @typedef {{ pem: string, revoked?: string, kept?: string[] }} Key */
/**
 * @typedef {{ signers: Record<string, { name: string, keys: Key[] }>, corrected: Record<string, string>,
 *   reasons?: Record<string, string>, relabelled?: Record<string, number[]> }} Site
 */
/** @typedef {{ state: "good" | "bad" | "warn", text: string }} Finding */
/** @typedef {Awaited<ReturnType<typeof identify>>} Identified */

/** @type {(state: Finding["state"], text: string) => Finding} */
const finding = (state, text) => ({ state, text });

/** Browsers rename downloads, so a name decides only what the content can't. @param {Dropped} file */
async function identify(file) {
  const text = new TextDecoder().decode(file.bytes);
  let kind = "other";
  if (/-----BEGIN [A-Z ]*PRIVATE KEY/.test(text)) kind = "secret";
  else if (/"(messageSignature|dsseEnvelope|base64Signature)"/.test(text) && /^\s*\{/.test(text)) kind = "bundle";
  else if (/\.sigstore.*\.json$/.test(file.name)) kind = "bundle";
  else if (/^\s*-----BEGIN PUBLIC KEY/.test(text)) kind = "key";
  else if (/^[ \t]*\[\[(key|identity)\]\]/m.test(text) && !/^[ \t]*\[\[result/m.test(text)) kind = "signer";
  else if (/^[ \t]*withdraws[ \t]*=/m.test(text) && !/^[ \t]*(\[\[)?result\b/m.test(text)) kind = "note";
  else if (/\.toml$/i.test(file.name) || /^[ \t]*\[\[result\]\]/m.test(text)) kind = "run";
  return { ...file, text, kind, digest: await Signature.digest(file.bytes) };
}

/** @param {Identified} file @returns {Key[]} */
function keysIn(file) {
  if (file.kind === "key") return [{ pem: file.text }];
  try {
    /** @type {Record<string, unknown>[]} */
    const entries = Toml.parse(file.text).key;
    return entries.map((key) => ({
      pem: String(key.public),
      revoked: String(key.revoked ?? "").trim(),
      kept: [key.kept ?? []].flat().map((digest) => String(digest).toLowerCase()),
    }));
  } catch {
    return [];
  }
}

/**
 * The reader's own keys, if there are any, replace the site's.
 * @param {string} signer
 * @param {Identified[]} files
 * @param {Site} site
 */
function authority(signer, files, site) {
  const own = files.filter((file) => file.kind === "key" || file.kind === "signer");
  if (own.length > 0) return { keys: own.flatMap(keysIn), whose: "a key that you gave" };
  if (!Object.hasOwn(site.signers, signer)) return { keys: [], whose: "" };
  return {
    keys: site.signers[signer].keys,
    whose: `a key that this site lists for ${site.signers[signer].name} (${signer})`,
  };
}

/**
 * A file of the same kind whose bundle is there, and with which this one shares most lines.
 * @param {Identified} file
 * @param {Identified[]} files
 */
function signedTwin(file, files) {
  const signed = files.filter(({ kind }) => kind === "bundle").map(({ text }) => Signature.readBundle(text).digest);
  const linesOf = (/** @type {string} */ text) => text.split("\n").map((line) => line.trim());
  const lines = linesOf(file.text).filter(Boolean);
  return files.find((other) => {
    if (other.kind !== file.kind || !signed.includes(other.digest)) return false;
    const theirs = new Set(linesOf(other.text));
    return lines.filter((line) => theirs.has(line)).length > lines.length / 2;
  });
}

/** @param {Identified} file @param {string} signer @param {Identified[]} files @param {Site} site */
async function judgeSignature(file, signer, files, site) {
  const bundles = files.filter((other) => other.kind === "bundle");
  const isAlone = files.every((other) => other === file || !Object.hasOwn(JUDGES, other.kind));
  const bundle =
    bundles.find((other) => Signature.readBundle(other.text).digest === file.digest) ??
    bundles.find((other) => isAlone || other.name.startsWith(file.name));
  const original = bundle ? undefined : signedTwin(file, files);
  if (original) {
    const text = `No bundle here signs these bytes. It differs from ${original.name}, so it is an altered copy, unless it has a bundle of its own.`;
    return finding("bad", `Failed. ${text}`);
  }
  if (!bundle) return finding("warn", "Not checked yet: add its bundle, the file that ends in .sigstore.json.");

  const { keys, whose } = authority(signer, files, site);
  const { verdict, key } = await Signature.check(
    file.bytes,
    bundle.text,
    keys.map(({ pem }) => pem),
  );
  if (verdict === "keyless") return finding("warn", `Not checked. ${Signature.meanings.keyless}`);
  if (verdict === "foreign" && !whose) {
    return finding("bad", `Failed. This site has no signer “${signer}”. Add the signer’s public key to judge by that.`);
  }
  if (verdict === "foreign") return finding("bad", `Failed. It was not signed with ${whose}.`);
  if (!key) return finding("bad", `Failed. ${Signature.meanings[verdict]}`);
  const revoked = keys.find((entry) => entry.pem === key && entry.revoked && !entry.kept?.includes(file.digest));
  if (revoked) return finding("bad", `Failed. The key that signed it was revoked: ${revoked.revoked}`);
  return finding("good", `Passed. The signature is valid, by ${whose}: ${await Signature.fingerprint(key)}`);
}

/** @typedef {{ findings: Finding[], run?: ReturnType<typeof SignedRun.read> }} Judged */
/** @typedef {(file: Identified, files: Identified[], site: Site) => Promise<Judged>} Judge */

/** @type {Judge} */
async function judgeNote(file, files, site) {
  const note = Toml.parse(file.text);
  const [signer, withdrawn, successor] = [note.signer, note.withdraws, note.superseded_by].map((value) =>
    String(value ?? "")
      .trim()
      .toLowerCase(),
  );
  const signature = await judgeSignature(file, signer, files, site);
  if (signature.state !== "good") return { findings: [signature] };
  const id = withdrawn.slice(0, 12);
  const instead = successor ? `, in favour of run ${successor.slice(0, 12)}` : "";
  const heeded = site.corrected[id]
    ? finding("good", `This site lists that run as ${site.corrected[id]}.`)
    : finding("warn", "This site does not list that run as corrected.");
  return { findings: [signature, finding("good", `It withdraws run ${id}${instead}: ${note.reason}`), heeded] };
}

/** @type {Judge} */
async function judgeRun(file, files, site) {
  const id = file.digest.slice(0, 12);
  const run = SignedRun.read(file.bytes);
  if (run.results.length === 0)
    return { findings: [finding("bad", "Failed. The file is not a run: it holds no result.")] };
  const findings = [await judgeSignature(file, run.signer, files, site)];
  if (findings[0].state !== "good") return { findings };

  if (site.corrected[id])
    findings.push(
      finding(
        "warn",
        `This site lists the run as ${site.corrected[id]}${site.reasons?.[id] ? `: ${site.reasons[id]}` : "."}`,
      ),
    );
  const relabelled = site.relabelled?.[id] ?? [];
  for (const index of relabelled) {
    const { aggregate_tps: total, ...rest } = run.results[index];
    run.results[index] = { ...rest, decode_aggregate_tps: total };
  }
  if (relabelled.length > 0) {
    findings.push(
      finding("warn", "Its aggregate_tps leaves out the first-token waits, so it shows as the decode total."),
    );
  }
  if (files.some((other) => other.digest === run.evidenceDigest)) {
    findings.push(
      finding(
        "good",
        "The raw output is the one that was signed for. Only the command line recomputes the figures from it.",
      ),
    );
  } else if (run.evidenceDigest) {
    findings.push(finding("warn", "None of these files is the raw output that the run names."));
  }
  return { findings, run };
}

/** The kinds of file that are signed. @type {Record<string, Judge>} */
const JUDGES = { run: judgeRun, note: judgeNote };

/** @param {Identified} file @param {Identified[]} files @param {Site} site */
async function judgeFile(file, files, site) {
  const title = file.kind === "note" ? "Correction note" : `Run ${file.digest.slice(0, 12)}`;
  /** @type {Judged} */
  const judged = await JUDGES[file.kind](file, files, site).catch((error) => ({
    findings: [finding("bad", `Failed. The file is not TOML: ${error.message}.`)],
  }));
  return { name: file.name, title, ...judged };
}

/** @param {Dropped[]} dropped @param {Site} site */
export async function judge(dropped, site) {
  const files = await Promise.all(dropped.map(identify));
  const runs = files.filter((file) => Object.hasOwn(JUDGES, file.kind));
  const notes = files
    .filter((file) => file.kind === "secret")
    .map((file) => `${file.name} is a private key. It was not used or sent anywhere; keep it secret.`);
  if (files.length > 0 && runs.length === 0) notes.push("Add the run’s file, the one that ends in .toml.");
  return { notes, runs: await Promise.all(runs.map((file) => judgeFile(file, files, site))) };
}

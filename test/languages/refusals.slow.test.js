// Refusals of a writer that the line-by-line programs of ../bus cannot reach.
import { expect, test } from "vitest";
import { scratchRing } from "../support/scratch.js";
import { requireTools } from "../support/tools.js";
import { generated, WARNINGS } from "./support/toolchains.js";

const FILES = {
  "marks.yaml": `
    records: { Mark: { fields: { magic: { repr: u8, expect: 7 }, n: u8 } } }
    topics: { Marks: { payload: Mark, shm_ring: { on_overflow: block } } }`,
  "main.c": `#include "marks.h"
    #include <sys/wait.h>
    #define SHOW(call) (printf("%s ", layoutgen_status_name(call)), fflush(stdout))
    int main(int argc, char **argv) {
      marks_Marks_writer writer;
      marks_Mark *mark;
      if (marks_Marks_open_writer(&writer, &(layoutgen_options){.name = argv[argc - 1]})) return 1;
      SHOW(marks_Marks_publish_bytes(&writer, "\\6\\1", 2));
      SHOW(marks_Marks_publish_bytes(&writer, "\\7\\1", 2));
      marks_Marks_claim(&writer, &mark);
      if (fork()) wait(NULL);
      SHOW(marks_Marks_commit(&writer));
    }`,
  "main.rs": `mod marks;
    use marks::*;
    unsafe extern "C" { safe fn fork() -> i32; safe fn wait(status: &mut i32) -> i32; }
    fn show(result: records::Result<()>) {
      println!("{}", result.map_or_else(|error| format!("{:?}", error.code), |()| "Ok".into()));
    }
    fn main() {
      let mut writer = Marks::open_writer(&ring::Options { name: std::env::args().nth(1), ..Default::default() }).unwrap();
      show(writer.publish_bytes(&[6, 1]));
      show(writer.publish_bytes(&[7, 1]));
      show(writer.write(|_| if fork() != 0 { wait(&mut 0); }));
    }`,
};

test.for([
  ["gcc", "-pthread", ...WARNINGS, "main.c"],
  ["rustc", "--edition=2021", "main.rs"],
])("%s: bytes without their constant, and a child's commit of its parent's claim", async (command, context) => {
  requireTools(context, command[0]);
  const { exec } = await generated(["marks.yaml"], FILES);
  await exec(...command, "-o", "main");
  const words = (await exec("./main", scratchRing().name)).replaceAll("_", "").toUpperCase().match(/\w+/g);
  expect(words).toEqual(["LAYOUTMISMATCH", "OK", "INVALIDARGUMENT", "OK"]);
});

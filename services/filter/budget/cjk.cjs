// Writes cjk.txt, which tokens.go describes. With js-tiktoken on NODE_PATH: node cjk.cjs > cjk.txt
const o200k = require("js-tiktoken").getEncoding("o200k_base");
for (let row = 0x3040; row < 0xd7c0; row += 64) {
  console.log(Array.from({ length: 64 }, (_, i) => o200k.encode(String.fromCodePoint(row + i)).length).join(""));
}

/* 64 KB that end at the first megabyte, where a PC starts at the last 16 bytes. */
SECTIONS {
  .text 0xf0000 : { *(.start) *(.text* .rodata*) }
  .reset 0xffff0 : { *(.reset) }
  /DISCARD/ : { *(*) }
}

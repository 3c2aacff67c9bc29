// The firmware of an emulated PC: it enters 64-bit mode, turns on the vector registers, and calls replay.

        .section .start, "ax"
        .code16
start:  mov $0x1000, %di                // Page tables that map the first gigabyte to itself, in pages of 2 MB.
        mov $0x3000, %cx
        xor %al, %al
        rep stosb
        movl $0x2003, 0x1000
        movl $0x3003, 0x2000
        mov $0x83, %eax
        mov $0x3000, %di
1:      mov %eax, (%di)
        add $0x200000, %eax
        add $8, %di
        cmp $0x4000, %di
        jb 1b
        mov $0x1000, %eax
        mov %eax, %cr3
        mov $0x40220, %eax              // PAE, OSFXSR and OSXSAVE.
        mov %eax, %cr4
        mov $0xc0000080, %ecx           // Long mode, in EFER.
        mov $0x100, %eax
        xor %edx, %edx
        wrmsr
        lgdtl %cs:(segments - start)
        mov $0x80000003, %eax           // Paging and protection.
        mov %eax, %cr0
        ljmpl $8, $2f

        .code64
2:      mov $0x80000, %rsp
        mov $0xd, %eax                  // Of the registers up to AVX-512's, all that the processor has.
        xor %ecx, %ecx
        cpuid
        and $0xe7, %eax
        xor %ecx, %ecx
        xor %edx, %edx
        xsetbv
        call replay

table:  .quad 0, 0x00209b0000000000
segments:
        .word 15
        .long table

        .section .reset, "ax"
        .code16
        ljmp $0xf000, $0
        .balign 16

id: rmb_uppercase
name: 人民币大写
description: 把人民币金额写成票据和合同上使用的中文大写，例如“壹佰贰拾叁元肆角伍分”。
tags: [财务, finance]
triggers:
  - type: slash_command
    command: /大写
    description: 把金额写成中文大写
    params: [amount]
